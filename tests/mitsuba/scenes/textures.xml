<scene version="3.0.0">
  <include filename="view.inc"/>
  <emitter type="constant"><rgb name="radiance" value="1"/></emitter>
  <shape type="rectangle">
    <transform name="to_world"><scale value="0.9"/><translate value="-1.9 1 0"/></transform>
    <bsdf type="diffuse">
      <texture type="bitmap" name="reflectance">
        <string name="filename" value="colors.png"/>
        <transform name="to_uv"><rotate z="1" angle="30"/><translate value="0.2 0.1 0"/></transform>
        <string name="wrap_mode" value="mirror"/>
      </texture>
    </bsdf>
  </shape>
  <shape type="rectangle">
    <transform name="to_world"><scale value="0.9"/><translate value="0 1 0"/></transform>
    <bsdf type="diffuse">
      <texture type="bitmap" name="reflectance">
        <string name="filename" value="colors.png"/>
        <transform name="to_uv"><scale value="2"/></transform>
        <string name="wrap_mode" value="clamp"/>
        <string name="filter_type" value="nearest"/>
      </texture>
    </bsdf>
  </shape>
  <shape type="rectangle">
    <transform name="to_world"><scale value="0.9"/><translate value="1.9 1 0"/></transform>
    <bsdf type="diffuse">
      <texture type="bitmap" name="reflectance">
        <string name="filename" value="colors.png"/>
        <boolean name="raw" value="true"/>
      </texture>
    </bsdf>
  </shape>
  <shape type="rectangle">
    <transform name="to_world"><scale value="0.9"/><translate value="-1.9 -0.9 0"/></transform>
    <bsdf type="diffuse">
      <texture type="checkerboard" name="reflectance">
        <rgb name="color0" value="0.9 0.2 0.1"/>
        <transform name="to_uv"><scale x="1.5"/></transform>
      </texture>
    </bsdf>
  </shape>
  <shape type="rectangle">
    <transform name="to_world"><scale value="0.9"/><translate value="0 -0.9 0"/></transform>
    <bsdf type="mask">
      <texture type="bitmap" name="opacity">
        <string name="filename" value="colors.png"/>
      </texture>
      <bsdf type="diffuse"><rgb name="reflectance" value="0"/></bsdf>
    </bsdf>
  </shape>
  <shape type="rectangle">
    <transform name="to_world"><scale value="0.9"/><translate value="1.9 -0.9 0"/></transform>
    <emitter type="area">
      <texture type="bitmap" name="radiance">
        <string name="filename" value="colors.png"/>
      </texture>
    </emitter>
  </shape>
</scene>
