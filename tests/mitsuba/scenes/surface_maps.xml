<scene version="3.0.0">
  <include filename="view.inc"/>
  <emitter type="directional">
    <vector name="direction" x="-0.6" y="-0.7" z="-1"/>
    <rgb name="irradiance" value="3"/>
  </emitter>
  <shape type="rectangle">
    <transform name="to_world"><scale value="0.9"/><translate value="-1.9 1 0"/></transform>
    <bsdf type="normalmap">
      <texture type="bitmap" name="normalmap">
        <string name="filename" value="normals.png"/>
        <boolean name="raw" value="true"/>
        <transform name="to_uv"><scale value="0.3"/><translate value="0.2 0.2 0"/></transform>
      </texture>
      <boolean name="use_shadowing_function" value="false"/>
      <bsdf type="diffuse"><rgb name="reflectance" value="0.7"/></bsdf>
    </bsdf>
  </shape>
  <shape type="rectangle">
    <transform name="to_world"><scale value="0.9"/><translate value="0 1 0"/></transform>
    <bsdf type="bumpmap">
      <texture type="bitmap" name="height">
        <string name="filename" value="colors.png"/>
        <transform name="to_uv"><scale value="0.24"/><translate value="0.13 0.38 0"/></transform>
      </texture>
      <float name="scale" value="0.3"/>
      <boolean name="use_shadowing_function" value="false"/>
      <bsdf type="diffuse"><rgb name="reflectance" value="0.7"/></bsdf>
    </bsdf>
  </shape>
  <shape type="rectangle">
    <transform name="to_world"><scale value="0.9"/><translate value="1.9 1 0"/></transform>
    <bsdf type="bumpmap">
      <texture type="bitmap" name="height">
        <string name="filename" value="colors.png"/>
        <boolean name="raw" value="true"/>
        <transform name="to_uv">
          <scale value="0.16"/>
          <rotate z="1" angle="40"/>
          <translate value="0.5 0.13 0"/>
        </transform>
      </texture>
      <float name="scale" value="-2"/>
      <boolean name="use_shadowing_function" value="false"/>
      <bsdf type="diffuse"><rgb name="reflectance" value="0.7"/></bsdf>
    </bsdf>
  </shape>
  <shape type="rectangle">
    <transform name="to_world"><scale value="0.9"/><translate value="-1.9 -0.9 0"/></transform>
    <emitter type="area">
      <texture type="bitmap" name="radiance">
        <string name="filename" value="sky.hdr"/>
        <transform name="to_uv"><scale value="0.6"/></transform>
      </texture>
    </emitter>
  </shape>
</scene>
